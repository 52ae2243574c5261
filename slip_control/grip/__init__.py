"""The grip controller, its limits, and the loop that joins the parts."""
