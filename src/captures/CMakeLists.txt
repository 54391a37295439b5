kiln_component(captures import)
