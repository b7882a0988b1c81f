// A stand-in for someone's own core: loads what `ringmill vectors` wrote and redoes the work with
// nothing but those files. Negacyclic rings, in bit-reversed order.
module golden_bench #(
    parameter int N = 256,
    parameter int Twiddles = 256,
    parameter int Count = 4,
    parameter int Width = 23,
    parameter logic [127:0] Q = 8380417,
    parameter logic [127:0] Scale = 1
);
  logic [Width-1:0] a[0:Count*N-1], b[0:Count*N-1], result[0:Count*N-1], zeta[0:Twiddles-1];
  logic [127:0] x[0:N-1];
  logic [127:0] t;
  int wrong = 0;

  task automatic forward;
    for (int blocks = 1; blocks < Twiddles; blocks *= 2)
      for (int k = 0; k < blocks; k++)
        for (int j = k * N / blocks; j < (2 * k + 1) * N / blocks / 2; j++) begin
          t = zeta[blocks+k] * x[j+N/blocks/2] % Q;
          x[j+N/blocks/2] = (x[j] + Q - t) % Q;
          x[j] = (x[j] + t) % Q;
        end
  endtask

  task automatic inverse;
    for (int blocks = Twiddles / 2; blocks > 0; blocks /= 2)
      for (int k = 0; k < blocks; k++)
        for (int j = k * N / blocks; j < (2 * k + 1) * N / blocks / 2; j++) begin
          t = (x[j] + Q - x[j+N/blocks/2]) % Q;
          x[j] = (x[j] + x[j+N/blocks/2]) % Q;
          x[j+N/blocks/2] = zeta[blocks+k] * t % Q;
        end
    for (int j = 0; j < N; j++) x[j] = x[j] * Scale % Q;
  endtask

  task automatic schoolbook(input int base);
    for (int i = 0; i < N; i++) begin
      x[i] = 0;
      for (int j = 0; j < N; j++) begin
        t = a[base+j] * b[base+(N+i-j)%N] % Q;
        x[i] = (x[i] + (j <= i ? t : Q - t)) % Q;
      end
    end
  endtask

  initial begin
    $readmemh("a.mem", a);
    $readmemh("result.mem", result);
    if ($test$plusargs("ntt")) $readmemh("twiddles.mem", zeta);
    else if ($test$plusargs("intt")) $readmemh("inverse_twiddles.mem", zeta);
    else $readmemh("b.mem", b);
    for (int base = 0; base < Count * N; base += N) begin
      for (int j = 0; j < N; j++) x[j] = a[base+j];
      if ($test$plusargs("ntt")) forward();
      else if ($test$plusargs("intt")) inverse();
      else if ($test$plusargs("multiply")) schoolbook(base);
      else for (int j = 0; j < N; j++) x[j] = x[j] * b[base+j] % Q;
      for (int j = 0; j < N; j++) if ((x[j] == result[base+j]) !== 1'b1) wrong++;
    end
    $display("%0d wrong of %0d", wrong, Count * N);
  end
endmodule
