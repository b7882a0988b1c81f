// The engine of slot `SLOT between registers, with no pins. Each of its inputs has a register of its
// own and each output reaches the PS7, so synthesis can remove none of it.
module routed_engine;
  logic [3:0] clocks;
  logic [63:0] from_processor, data, data_q, folded_q;
  logic [255:0] inputs_q;
  logic [11:0] flags, flags_q;
  logic clk;

  (* keep *)
  PS7 i_processor (
      .FCLKCLK  (clocks),
      .EMIOGPIOO(from_processor),
      .EMIOGPIOI(folded_q)
  );
  BUFG i_clock (
      .I(clocks[0]),
      .O(clk)
  );

  always_ff @(posedge clk) begin
    inputs_q <= {inputs_q[191:0], from_processor};
    data_q   <= data;
    flags_q  <= flags;
    folded_q <= data_q ^ {52'd0, flags_q};
  end

  shell_slot #(
      .Slot(`SLOT)
  ) i_slot (
      .clk_i      (clk),
      .in_data_i  (inputs_q[63:0]),
      .params_i   (inputs_q[191:64]),
      .op_i       (inputs_q[199:192]),
      .rst_i      (inputs_q[200]),
      .start_i    (inputs_q[201]),
      .in_valid_i (inputs_q[202]),
      .in_last_i  (inputs_q[203]),
      .out_ready_i(inputs_q[204]),
      .out_data_o (data),
      .error_o    (flags[7:0]),
      .in_ready_o (flags[8]),
      .out_valid_o(flags[9]),
      .done_o     (flags[10]),
      .computing_o(flags[11]),
      .abilities_o()
  );
endmodule
