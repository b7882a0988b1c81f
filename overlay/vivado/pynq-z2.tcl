# TUL PYNQ-Z2.
source [file join [file dirname [info script]] zynq-7000.tcl]
