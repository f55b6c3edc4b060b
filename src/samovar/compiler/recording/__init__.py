"""Records a compilation, stage by stage and for every platform, for `samovar ir` to check or to show."""
