/* The peer for the contest benchmark: a plain queue search that reads cells with scanf. */
#include <stdio.h>
#include <string.h>

enum { SIDE = 32, CELLS = SIDE * SIDE * SIDE };

static char cells[CELLS];
static int minutes[CELLS], queue[CELLS];

static int escape(int start) {
    static const int steps[] = {1, -1, SIDE, -SIDE, SIDE * SIDE, -SIDE * SIDE};
    int head = 0, tail = 0;
    queue[tail++] = start;
    minutes[start] = 0;
    cells[start] = '#';
    while (head < tail) {
        int cell = queue[head++];
        for (int way = 0; way < 6; way++) {
            int next = cell + steps[way];
            if (cells[next] == '#') continue;
            if (cells[next] == 'E') return minutes[cell] + 1;
            cells[next] = '#';
            minutes[next] = minutes[cell] + 1;
            queue[tail++] = next;
        }
    }
    return -1;
}

int main(void) {
    int levels, rows, columns;
    while (scanf("%d %d %d", &levels, &rows, &columns) == 3 && levels) {
        int start = 0;
        memset(cells, '#', sizeof cells);
        for (int level = 1; level <= levels; level++)
            for (int row = 1; row <= rows; row++)
                for (int column = 1; column <= columns; column++) {
                    int cell = (level * SIDE + row) * SIDE + column;
                    if (scanf(" %c", &cells[cell]) != 1) return 1;
                    if (cells[cell] == 'S') start = cell;
                }
        int answer = escape(start);
        if (answer < 0) puts("Trapped!");
        else printf("Escaped in %d minute(s).\n", answer);
    }
    return 0;
}
