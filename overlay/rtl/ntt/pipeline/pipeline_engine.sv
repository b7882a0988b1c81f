// The streaming engines: R2SDF, R2^2SDF and Modr2. See docs/fixed-ring-engines.md.
//
// No polynomial is buffered. The pipeline takes a step whenever a beat can enter and one can leave,
// and stands still otherwise; computing_o marks the steps.
module pipeline_engine #(
    parameter int unsigned Lanes    = 1,
    parameter int unsigned LogRadix = 1,
    parameter bit          Serial   = 1'b0
) (
    input  logic         clk_i,
    input  logic         rst_i,
    input  logic         start_i,
    input  logic [  7:0] op_i,
    input  logic [127:0] params_i,
    input  logic [ 63:0] in_data_i,
    input  logic         in_valid_i,
    input  logic         in_last_i,
    output logic         in_ready_o,
    output logic [ 63:0] out_data_o,
    output logic         out_valid_o,
    input  logic         out_ready_i,
    output logic         done_o,
    output logic [  7:0] error_o,
    output logic         computing_o,
    output logic [ 63:0] abilities_o
);
  localparam int unsigned Width = ringmill_ring_pkg::Width;
  localparam int unsigned Bits = Lanes * Width;
  localparam int unsigned InLanes = Serial ? Lanes : 2 * Lanes;

  logic [InLanes*Width-1:0] operand;
  logic [Bits-1:0] a, b, a_q, b_q, result;
  logic idle, forward, product, inverse, operand_valid, operand_ready, operands_left;
  logic result_valid, result_ready, results_left;
  logic advance, consumed, filled_q, step, unused_last;

  assign abilities_o = ringmill_ring_pkg::Abilities;
  assign unused_last = in_last_i;

  fixed_frontend #(.InLanes(InLanes), .OutLanes(Lanes)) u_frontend (
      .*,
      .idle_o         (idle),
      .forward_o      (forward),
      .product_o      (product),
      .inverse_o      (inverse),
      .operand_o      (operand),
      .operand_valid_o(operand_valid),
      .operand_ready_i(operand_ready),
      .operands_left_o(operands_left),
      .result_i       (result),
      .result_valid_i (result_valid && step),
      .result_ready_o (result_ready),
      .results_left_o (results_left)
  );

  // The first advance only fills a_q and b_q.
  assign advance = results_left && result_ready && (operand_valid || !operands_left);
  assign step = advance && filled_q;
  assign operand_ready = advance && consumed;
  assign computing_o = step;

  always_ff @(posedge clk_i) begin
    filled_q <= !idle && (filled_q || advance);
    if (advance) {a_q, b_q} <= {a, b};
  end

  if (Serial) begin : g_serial
    assign {a, b, consumed} = {operand, Bits'(0), 1'b1};
  end else begin : g_parallel
    // The front end's beat holds the coefficients of a and b in turn, or two beats of one operand.
    logic second_q;
    logic [Bits-1:0] single;

    assign single = second_q ? operand[Bits+:Bits] : operand[0+:Bits];
    assign consumed = product || second_q;

    always_ff @(posedge clk_i) second_q <= !idle && (second_q ^ advance);

    for (genvar i = 0; i < Lanes; i++) begin : g_lane
      assign a[i*Width+:Width] = product ? operand[2*i*Width+:Width] : single[i*Width+:Width];
      assign b[i*Width+:Width] = operand[(2*i+1)*Width+:Width];
    end
  end

  pipeline_core #(.Lanes(Lanes), .LogRadix(LogRadix), .Serial(Serial)) u_core (
      .clk_i,
      .clear_i       (idle),
      .en_i          (step),
      .forward_i     (forward),
      .product_i     (product),
      .inverse_i     (inverse),
      .a_i           (a_q),
      .b_i           (b_q),
      .result_o      (result),
      .result_valid_o(result_valid)
  );
endmodule
