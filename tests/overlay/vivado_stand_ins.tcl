# Stands in for Vivado under tclsh. Each command that the build may use is recorded, a line of
# tab-separated words in calls.tsv, and any other is an error. Lookups return their argument.

set calls [open calls.tsv w]
fconfigure $calls -buffering line

proc record {args} {
    puts $::calls [join [lmap word $args {regsub -all {\s+} $word " "}] \t]
}

foreach command {
    create_project update_compile_order create_bd_design create_bd_cell apply_bd_automation
    set_property connect_bd_intf_net connect_bd_net assign_bd_address validate_bd_design
    save_bd_design make_wrapper wait_on_run open_run report_timing_summary report_utilization
} {
    interp alias {} $command {} record $command
}

foreach kind {cells pins intf_pins addr_spaces addr_segs} {
    interp alias {} get_bd_$kind {} string cat $kind:
}
interp alias {} get_files {} string cat
interp alias {} get_runs {} string cat
interp alias {} current_fileset {} string cat sources_1

proc get_ipdefs {all pattern} {
    lmap version {2.1 10.0 1.7} {string map [list * $version] $pattern}
}

proc add_files {norecurse path} {
    if {![file isfile $path]} {
        error "no file $path"
    }
    record add_files $path
}

proc launch_runs {args} {
    record launch_runs {*}$args
    foreach path {
        project/ringmill.runs/impl_1/ringmill_wrapper.bit
        project/ringmill.gen/sources_1/bd/ringmill/hw_handoff/ringmill.hwh
    } {
        file mkdir [file dirname $path]
        set made [open $path w]
        puts -nonewline $made "stand-in [file extension $path]"
        close $made
    }
}

proc get_property {name object} {
    set answers {
        CONFIG.FREQ_HZ 99999001 PROGRESS 100% STATUS "route_design ERROR"
        STATS.WNS 0.412 STATS.WHS 0.02 STATS.TPWS 0.0
    }
    dict get [dict merge $answers $::env(STAND_IN_ANSWERS)] $name
}

# Vivado echoes the script, and ends with a line that says nothing of a failure.
puts {# error "ERROR: an echo"}
if {[catch {source [lindex $argv [lsearch $argv -source]+1]} message]} {
    puts "$message\nINFO: Exiting with 0 Errors"
    exit 1
}
