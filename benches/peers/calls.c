// Recursion on numbers and on a tree, and calls through a pointer.
#define CALLED __attribute__((noinline))

enum { NODES = 20000 };

struct Node {
  struct Node *children[2];
  unsigned key;
};

static struct Node nodes[NODES];

CALLED static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

CALLED static int is_above(const struct Node *a, const struct Node *b) { return a->key > b->key; }

int (*side)(const struct Node *, const struct Node *) = is_above;

CALLED static struct Node *insert(struct Node *tree, struct Node *node) {
  if (!tree)
    return node;
  struct Node **child = &tree->children[side(node, tree)];
  *child = insert(*child, node);
  return tree;
}

CALLED static unsigned total(const struct Node *tree) {
  return tree ? tree->key + 3 * total(tree->children[0]) + total(tree->children[1]) : 0;
}

int main(void) {
  struct Node *tree = 0;
  unsigned key = 1;
  for (int i = 0; i < NODES; i++) {
    nodes[i].key = key = key * 1103515245 + 12345;
    tree = insert(tree, &nodes[i]);
  }
  return (total(tree) + fibonacci(28)) % 251;
}
