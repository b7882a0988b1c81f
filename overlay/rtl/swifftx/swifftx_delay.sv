// Delays control bits by Cycles, at least 1. A reset clears every stage.
module swifftx_delay #(
    parameter int Width  = 1,
    parameter int Cycles = 1
) (
    input  logic             clk_i,
    input  logic             rst_i,
    input  logic [Width-1:0] data_i,
    output logic [Width-1:0] data_o
);
  logic [Width*Cycles-1:0] stages_q, stages_d;

  assign {data_o, stages_d} = {stages_q, data_i};

  always_ff @(posedge clk_i) stages_q <= rst_i ? '0 : stages_d;
endmodule
