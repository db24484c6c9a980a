# The image holds every program.
get_property(installed GLOBAL PROPERTY WATCHBILL_PROGRAMS)
add_dependencies(${target} ${installed})
