kiln_component(runtime ir)
