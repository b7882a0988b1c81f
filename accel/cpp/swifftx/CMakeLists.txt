if(RINGMILL_BINDINGS)
  pybind11_add_module(_swifftx_native ../bindings/swifftx.cpp)
  install(TARGETS _swifftx_native DESTINATION ringmill)
endif()
