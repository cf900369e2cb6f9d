"""`serve --demo`: an install of its own, filled with pictures and a history that Certo draws."""
