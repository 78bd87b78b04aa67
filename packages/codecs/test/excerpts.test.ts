import { quote } from '@schemalog/api';
import { compileSchema, oneLine } from '@schemalog/codecs';
import { parseSchema } from '@schemalog/formats';

const source = (type, text) => ({ type, text, references: [], dependencies: [] });
const parsed = (type, text) => parseSchema(source(type, text), { strict: true });
const withDefault = (text) => ({
  type: 'record',
  name: 'R',
  fields: [{ name: 'n', type: 'int', default: text }],
});

function refusal(action: () => unknown): string {
  try {
    action();
  } catch (error) {
    return error.message;
  }
  throw new Error('It was not refused.');
}

const MESSAGES = {
  'a quotation': quote,
  'a line': oneLine,
  "Avro's default": (text) => refusal(() => parsed('AVRO', JSON.stringify(withDefault(text)))),
  'a value': (text) => refusal(() => compileSchema(source('AVRO', '"int"')).codec().encode(text)),
  'a repeated key': (text) =>
    refusal(() =>
      compileSchema(source('JSON', '{}'), { uniqueKeys: true })
        .codec()
        .decode(Buffer.from(`{"${text}":1,"${text}":2}`)),
    ),
};

test.each(Object.entries(MESSAGES))('%s is cut between characters', (_name, messageFor) => {
  for (const lead of ['', 'a']) {
    const message = messageFor(lead + '😀'.repeat(2000));
    expect(message).toContain('😀');
    expect(message).not.toMatch(/\p{Surrogate}|\\ud83d/u);
  }
});
