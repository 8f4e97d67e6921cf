// A driver for a serial port. LLVM 22.1.8 compiles one of these functions wrongly at -O2.
extern "C" {

struct Port {
  unsigned control;
  unsigned divisor;
};

void set_speed(Port *port, unsigned clock, unsigned baud) {
  port->divisor = baud ? clock / (16 * baud) : 0;
}

// The device starts when the first byte of `control` is written on its own.
void restart(Port *port) {
  port->divisor = 1;
  port->control = 0;
  *reinterpret_cast<volatile unsigned char *>(&port->control) = 1;
}

bool has_odd_parity(unsigned char byte) {
  byte ^= byte >> 4;
  byte ^= byte >> 2;
  return (byte ^ byte >> 1) & 1;
}
}
