kiln_component(export runtime)
