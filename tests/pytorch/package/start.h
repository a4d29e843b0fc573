#define START 10
