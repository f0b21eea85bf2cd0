"""Any source to upright pixels; palette files; atomic writes."""
