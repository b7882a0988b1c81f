"""Files of coefficients, in the forms that people keep them."""
