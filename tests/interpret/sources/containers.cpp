// Ordinary C++: strings, containers, classes and the standard exceptions.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <typeinfo>
#include <vector>

struct Left { virtual ~Left() {} int left = 1; };
struct Right { virtual ~Right() {} int right = 2; };
struct Both : Left, Right {};
struct Hidden : Left, private Right {};
struct Top { virtual ~Top() {} int top = 3; };
struct A : virtual Top {};
struct B : virtual Top {};
struct Diamond : A, B {};
struct First : Left {};
struct Second : Left {};
struct Twice : First, Second, Right {};
struct Own : std::runtime_error { using runtime_error::runtime_error; };
struct Bare : std::exception {};
struct Global { ~Global() { std::puts("global ends"); } } global;
struct Aligned { alignas(64) char byte; };

void show(const std::string &text) { std::printf("%zu %zu %s\n", text.size(), text.capacity(), text.c_str()); }

void strings() {
  std::string text = "hello", other(20, 'x');
  show(text += ", world and all that is in it");
  show(text + other + 'c' + std::to_string(-42));
  show(text.insert(2, "--").erase(0, 1).replace(3, 2, text));
  show(text.substr(4, 9));
  for (char letter = 'a'; letter <= 'z'; ++letter) other.push_back(letter);
  show(other);
  std::printf("%zu %zu %zu %zu %zu %d %d %d\n", text.find("world"), text.find('z'), text.rfind('l'),
              text.find_first_of(", "), text.find_last_not_of("it "), text < other, text == "x", std::stoi("12"));
  text.swap(other), text.resize(3), other = text, other.reserve(200), other.append(3, '!');
  show(text), show(other);
  other.erase(other.begin()), other.insert(other.begin() + 1, 'x'), other.append(text.begin(), text.end());
  other.replace(other.begin(), other.begin() + 2, "a longer start for it"), other.pop_back(), other.shrink_to_fit();
  show(other), show(std::string(other.rbegin(), other.rend()));
  std::vector<std::string> words{"pear", "a fig that is too long to be kept in place", "apple"};
  words.emplace_back("lime");
  std::sort(words.begin(), words.end());
  for (auto word : words) show(word);
}

void attempt(void (*body)()) {
  try {
    body();
  } catch (const std::logic_error &error) {
    std::printf("logic: %s\n", error.what());
  } catch (std::runtime_error error) {
    std::printf("runtime: %s\n", error.what());
  } catch (const std::exception &error) {
    std::printf("%s: %s\n", typeid(error).name(), error.what());
  } catch (Right &right) {
    std::printf("right %d\n", right.right);
  } catch (Top &top) {
    std::printf("top %d\n", top.top);
  } catch (const Right *right) {
    std::printf("pointer %d\n", right ? right->right : 0);
  } catch (void *) {
    std::puts("any pointer");
  } catch (const char *text) {
    std::puts(text);
  } catch (...) {
    std::puts("something else");
  }
}

int counter() {
  static std::vector<int> seen(std::atoi("2"));
  seen.push_back(1);
  return seen.size();
}

Both both;
Twice twice;
Hidden hidden;
Diamond diamond;
Left *volatile lefts[] = {&both, static_cast<Second *>(&twice), &hidden};
Top *volatile top = &diamond;

int main() {
  strings();
  attempt([] { std::vector<int>(2).at(5); });
  attempt([] { (void)std::string("ab").substr(3); });
  attempt([] { std::stoi("x"); });
  attempt([] { throw std::invalid_argument(std::string("made ") + "here"); });
  attempt([] { throw Own("own"); });
  attempt([] { throw Bare(); });
  attempt([] { std::rethrow_exception(std::make_exception_ptr(Own("stored"))); });
  attempt([] { throw std::bad_alloc(); });
  attempt([] { std::function<void()>()(); });
  attempt([] { (void)dynamic_cast<Top &>(*lefts[0]); });
  attempt([] { throw Both(); });
  attempt([] { throw Hidden(); });
  attempt([] { throw Diamond(); });
  attempt([] { throw &both; });
  attempt([] { throw nullptr; });
  attempt([] { throw &diamond; });
  attempt([] { throw "text"; });
  for (Left *left : lefts)
    std::printf("%d %d %d %d\n", !!dynamic_cast<Both *>(left), !!dynamic_cast<Right *>(left),
                !!dynamic_cast<First *>(left), !!dynamic_cast<Second *>(left));
  std::printf("%d\n", dynamic_cast<B *>(top) == &diamond);
  auto shared = std::make_shared<Both>();
  std::unique_ptr<std::exception> owned(new std::range_error("owned"));
  delete new Aligned;
  counter();
  std::printf("%ld %s %d\n", std::shared_ptr<Right>(shared).use_count(), owned->what(), counter());
  return 7;
}
