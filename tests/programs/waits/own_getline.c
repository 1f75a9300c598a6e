/* With -DLIBRARY, a library whose getline is older than POSIX's. Else a program that calls it. */
int getline(int first, int second, long third);

#ifdef LIBRARY
int getline(int first, int second, long third)
{
    return first + second + (int)third;
}
#else
int main(void)
{
    return getline(1, 2, 3) != 6;
}
#endif
