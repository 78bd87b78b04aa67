// A JSON file that people write, held to a shape, with the line of whatever is wrong.
import { readFileSync } from 'node:fs';
import { findFault, type Infer, type Shape } from '@schemalog/api';
import { decodeSource } from '@schemalog/codecs/text';
import { positionAt, type Position } from '@schemalog/formats';
import { findNodeAtLocation, getNodeValue, parseTree, printParseErrorCode, visit } from 'jsonc-parser';
import type { Node, ParseError } from 'jsonc-parser';
import type { CommandError } from '../../command';
import { cannotRead } from '../../io/input';
import { usageError } from '../../io/output';
import { placeOf } from '../../schemas/problems';

export type KeyPath = readonly (string | number)[];

const MAX_DEPTH = 100;

export class JsonFile {
  private readonly text: string;
  private readonly root: Node;

  constructor(readonly file: string) {
    const errors: ParseError[] = [];
    try {
      this.text = decodeSource(readFileSync(file), file);
    } catch (error) {
      throw cannotRead(file, error);
    }
    this.requireShallow();
    const root = parseTree(this.text, errors);
    if (!root || errors[0]) {
      const cause = printParseErrorCode(errors[0]!.error).replace(/\B[A-Z]/g, ' $&');
      throw this.errorAt(errors[0]!.offset, `It is not valid JSON: ${cause.toLowerCase()}.`);
    }
    this.root = root;
    this.requireUniqueKeys();
  }

  read<S extends Shape>(shape: S): Infer<S> {
    const { value, fault } = findFault(shape, getNodeValue(this.root), 'The file');
    if (fault) throw this.error(fault.path, fault.message);
    return value;
  }

  /** Undefined if nothing is written there. */
  positionOf(path: KeyPath): Position | undefined {
    return findNodeAtLocation(this.root, [...path]) && positionAt(this.text, this.offsetOf(path));
  }

  error(path: KeyPath, message: string): CommandError {
    return this.errorAt(this.offsetOf(path), message);
  }

  private offsetOf(path: KeyPath): number {
    const node = findNodeAtLocation(this.root, [...path]);
    if (!node) return this.offsetOf(path.slice(0, -1));
    return (node.parent?.type === 'property' ? node.parent : node).offset;
  }

  private errorAt(offset: number, message: string): CommandError {
    const place = placeOf(this.file, positionAt(this.text, offset));
    return usageError(`${place}: ${message}`);
  }

  /** The parser and the shapes recurse. */
  private requireShallow(): void {
    let depth = 0;
    const enter = (offset: number) => {
      if (++depth > MAX_DEPTH)
        throw this.errorAt(offset, `It nests deeper than the limit of ${MAX_DEPTH} levels.`);
    };
    const leave = () => void depth--;
    visit(this.text, { onObjectBegin: enter, onArrayBegin: enter, onObjectEnd: leave, onArrayEnd: leave });
  }

  /** A parser keeps the last, and would drop the others without a word. */
  private requireUniqueKeys(): void {
    const pending = [this.root];
    for (const { type, children = [] } of pending) {
      const keys = new Set<unknown>();
      for (const child of children) {
        pending.push(child);
        const key: unknown = child.children?.[0]?.value;
        if (type === 'object' && keys.has(key))
          throw this.errorAt(child.offset, `The key "${String(key)}" is written twice. Merge the two.`);
        keys.add(key);
      }
    }
  }
}
