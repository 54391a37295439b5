kiln_component(runtime captures objects passes cpu cuda)
