kiln_component(runtime captures inspect objects passes cpu cuda)
