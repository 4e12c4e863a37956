td_module(selection PUBLIC td_model)
