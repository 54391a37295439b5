kiln_component(groups import)
