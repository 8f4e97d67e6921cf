; RUN: not %opt -p number -stats
