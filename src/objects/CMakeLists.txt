kiln_component(objects import)
