target_sources(ringmill_kernels PRIVATE
  auxiliary_primes.cpp
  automorphism.cpp
  basis_change.cpp
  convolution.cpp
  digits.cpp
  kernel_set.cpp
  plan.cpp
  prime_transform.cpp
  primes.cpp
  residues.cpp
  row_arithmetic.cpp
  schedule.cpp
  transform_plan.cpp)
