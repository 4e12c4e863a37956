td_module(model PUBLIC td_base)
