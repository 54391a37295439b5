kiln_component(runtime captures passes cpu cuda)
