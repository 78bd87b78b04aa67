// Parsers with a fault for inputs that hold a zero byte, to show that the fuzzer notices each kind of fault.
const planted = (fail) => () => ({
  kind: 'bytes',
  seeds: ['harmless'],
  refusals: [RangeError],
  run: (input) => void (input.includes(0) && fail()),
});

const recurse = () => 1 + recurse();

function hoard(make) {
  for (const kept = []; ;) kept.push(make());
}

exports.targets = {
  crash: planted(() => null.field),
  unclear: planted(() => {
    throw new RangeError('a.b is not a function');
  }),
  recursion: planted(recurse),
  hang: planted(() => {
    for (;;);
  }),
  heap: planted(() => hoard(() => new Array(100_000).fill(1))),
  buffers: planted(() => hoard(() => Buffer.alloc(1_000_000, 1))),
};
