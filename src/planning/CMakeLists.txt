td_module(planning PUBLIC td_suite PRIVATE td_analysis)
