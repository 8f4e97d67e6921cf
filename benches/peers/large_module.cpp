// Real code for the EH-cleanup benchmark: these few lines instantiate thousands of functions.
#include <fstream>
#include <future>
#include <map>
#include <regex>

int count(const std::string &Path, const std::string &Pattern) {
  std::ifstream File(Path);
  std::regex Wanted(Pattern);
  std::map<std::string, std::future<bool>> Matches;
  for (std::string Line; std::getline(File, Line);)
    Matches[Line] = std::async([=] { return std::regex_search(Line, Wanted); });
  int Count = 0;
  for (auto &[Line, Match] : Matches)
    Count += Match.get();
  return Count;
}
