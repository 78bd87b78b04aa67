import { translateYaml } from '../../src';

const json = (text) => translateYaml(text).map((document) => document.text);

test.each([
  ['a: !!omap [b: 1, c: 2]', '{"a":[{"b":1},{"c":2}]}'],
  ['a: !!pairs [b: 1, b: 2]', '{"a":[{"b":1},{"b":2}]}'],
  ['a: &x { b: 1, c: 1 }\nd: { <<: *x, c: 2 }', '{"a":{"b":1,"c":1},"d":{"b":1,"c":2}}'],
])('%j is %s', (text, expected) => expect(json(text)).toEqual([expected]));

test.each(['a: 1\na: 2', '1: a\n"1": b'])('the second key of %j is refused', (text) => {
  expect(() => json(text)).toThrow(
    expect.objectContaining({ reason: expect.stringContaining('unique'), position: { line: 2, column: 1 } }),
  );
});

test.each(['[', '{a: ', '- ', 'a: ', '? '])('nesting with %j meets a limit', (opening) => {
  expect(() => json(opening.repeat(20_000))).toThrow('limit of 400 levels');
});
