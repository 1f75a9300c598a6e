# Compiles part.c PARTS times over, links the copies, and runs the result.
objects := $(patsubst %,part%.o,$(shell seq $(PARTS)))

run: whole
	./whole

whole: $(objects)
	gcc -o $@ $^

$(objects): part%.o: part.c
	gcc -O2 -g -DPART=$* -c -o $@ $<
