"""The FPGA overlay: its generator, driver and simulator. Private: use `ringmill overlay`."""
