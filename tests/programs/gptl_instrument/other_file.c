static volatile int sink;

static void twin(void)
{
    sink++;
}

void other_file(void)
{
    twin();
    twin();
}
