// The names are those of C, so that they read the same in the IR.
extern "C" {

double sum(const double *matrix, long rows, long cols) {
  double total = 0;
  for (long col = 0; col < cols; ++col)
    for (long row = 0; row < rows; ++row)
      total += matrix[col * rows + row];
  return total;
}

void validate(int item) {
  if (item % 3 == 1)
    throw item;
  if (item % 3 == 2)
    throw 0.5;
}

// A double passes through here, and the unwinder does not stop for it.
int score(int item) {
  try {
    validate(item);
  } catch (int) {
    return 0;
  }
  return item;
}

double run() {
  double scores[15];
  for (int item = 0; item < 15; ++item)
    try {
      scores[item] = score(item);
    } catch (double fallback) {
      scores[item] = fallback;
    }
  return sum(scores, 3, 5);
}
}
