// YAML as the JSON that it stands for, with every digit of its numbers.
import { Composer, isAlias, isMap, isPair, isScalar, isSeq, Lexer, Parser, visit } from 'yaml';
import type { CST, Node, Pair, Scalar } from 'yaml';
import { expansionBudget } from '../common/budgets';
import { InvalidSchemaError, positionAt } from '../common/errors';
import { defaultFormatLimits } from '../common/format';
import { translated, type Translation } from './translation';
import { jsonArray, jsonBoolean, jsonNull, jsonNumber, jsonObject, jsonString, type JsonNode } from './tree';

const JSON_NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?$/;

/** One for each document of the text. Throws `InvalidSchemaError`. */
export function translateYaml(text: string): Translation[] {
  const fault = (cause: string, offset = 0) =>
    new InvalidSchemaError(`This is not valid YAML: ${cause}`, positionAt(text, offset));
  const budget = expansionBudget(text.length, 'Writing out the aliases');
  const targets = new Map<unknown, Node | undefined>();

  /** The library recurses as deep as the text nests. */
  function* tokens(): Generator<CST.Token> {
    const parser = new Parser();
    for (const lexeme of new Lexer().lex(text)) {
      yield* parser.next(lexeme);
      if (parser.stack.length > defaultFormatLimits.maxDepth)
        throw fault(
          `it nests deeper than the limit of ${defaultFormatLimits.maxDepth} levels`,
          parser.offset,
        );
    }
    yield* parser.end();
  }

  function scalar({ value, source = '' }: Scalar): JsonNode {
    if (typeof value === 'boolean') return jsonBoolean(value);
    if (typeof value === 'bigint') return jsonNumber(value);
    if (typeof value !== 'number') return value === null ? jsonNull : jsonString(source);
    return jsonNumber(JSON_NUMBER.test(source) ? source : value);
  }

  function convert(node: unknown, depth: number): JsonNode {
    const offset = (node as Node | null)?.range?.[0];
    if (depth > defaultFormatLimits.maxDepth)
      throw fault('it nests too deeply, or an alias holds itself', offset);
    budget.spend(isScalar(node) ? (node.source?.length ?? 0) + 1 : 1);
    if (isAlias(node)) {
      if (!targets.get(node)) throw fault(`no anchor &${node.source} comes before this alias`, offset);
      return convert(targets.get(node), depth + 1);
    }
    if (isSeq(node)) return { ...jsonArray(node.items.map((item) => convert(item, depth + 1))), offset };
    if (isMap(node)) return mapping(node.items, depth, offset);
    // The items of `!!omap` and `!!pairs`.
    if (isPair(node)) return mapping([node], depth, offset);
    return isScalar(node) ? { ...scalar(node), offset } : jsonNull;
  }

  function mapping(pairs: readonly Pair[], depth: number, offset: number | undefined): JsonNode {
    const members = new Map<string, JsonNode>();
    const written = new Set<string>();
    for (const { key, value } of pairs) {
      if (!isScalar(key))
        throw fault(
          'JSON has only text as keys; put this one in quotes',
          (key as Node | null)?.range?.[0] ?? offset,
        );
      const converted = convert(value, depth + 1);
      const { source: name = '' } = key;
      if (name === '<<' && key.type === 'PLAIN') merge(members, converted);
      else if (written.has(name)) throw fault('map keys must be unique', key.range?.[0]);
      else {
        written.add(name);
        members.set(name, converted);
      }
    }
    return { ...jsonObject(members), offset };
  }

  function merge(members: Map<string, JsonNode>, merged: JsonNode): void {
    for (const each of merged.kind === 'array' ? merged.items : [merged]) {
      if (each.kind !== 'object') throw fault('<< takes a mapping, or a list of them', each.offset);
      for (const [name, value] of each.members) if (!members.has(name)) members.set(name, value);
    }
  }

  // The library's check of keys takes quadratic time, and lets `1` replace `"1"`.
  const composer = new Composer({ intAsBigInt: true, uniqueKeys: false });
  return Array.from(composer.compose(tokens()), (document) => {
    const [error] = document.errors;
    if (error)
      throw fault(
        error.message.replace(/^./, (first) => first.toLowerCase()),
        error.pos[0],
      );
    // The library's own look-up walks the whole document for each alias.
    const anchors = new Map<string, Node>();
    visit(document, {
      Node(_key, node) {
        if (isAlias(node)) targets.set(node, anchors.get(node.source));
        else if (node.anchor) anchors.set(node.anchor, node);
      },
    });
    return translated(convert(document.contents, 0), text);
  });
}
