kiln_component(passes ir)
