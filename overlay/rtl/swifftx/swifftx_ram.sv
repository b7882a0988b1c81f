// A block RAM of 64-bit words with one port to write and one to read. Read latency 1.
// Reading a word in the cycle that writes it gives no defined value.
module swifftx_ram #(
    parameter int AddressBits = 9
) (
    input  logic                   clk_i,
    input  logic                   write_i,
    input  logic [AddressBits-1:0] write_address_i,
    input  logic [           63:0] data_i,
    input  logic                   read_i,
    input  logic [AddressBits-1:0] read_address_i,
    output logic [           63:0] data_o
);
  (* ram_style = "block", no_rw_check *) logic [63:0] words[2**AddressBits];

  always_ff @(posedge clk_i) begin
    if (write_i) words[write_address_i] <= data_i;
    if (read_i) data_o <= words[read_address_i];
  end
endmodule
