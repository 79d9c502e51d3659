from library import make

table = make()
