// Runs each pair of arguments as `node FILE TASK` would, but in one process.

const given = process.argv.splice(2);
while (given.length) {
  process.argv.splice(1, 2, ...given.splice(0, 2));
  await import(process.argv[1]);
}
