kiln_component(import clr ir)
