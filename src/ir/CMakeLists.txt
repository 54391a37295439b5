kiln_component(ir support)
