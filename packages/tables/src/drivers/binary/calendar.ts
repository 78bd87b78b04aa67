// Hive 2 and Spark 2 count the days before 15 October 1582 in the Julian calendar, and so up to ten days apart.
import type { HiveType } from '@schemalog/catalog';
import { isNamedBySparkOrHive } from '@schemalog/warehouse';
import type { Batch, ReadRequest } from '../../driver';
import { DataError, TableError } from '../../errors';
import { dateFromDays, daysOf } from '../../scalars';
import { structOf } from '../../values';
import type { Struct, Union, Value } from '../../values';
import { inCell } from './reading';

const CALENDAR_PARAMETER = 'schemalog.calendar';
const FIRST_GREGORIAN_DAY = '1582-10-15';
export const JULIAN_DAY_OF_1970 = 2_440_588;

/** Where Hive 4 notes that a file's days are all Gregorian. */
export const PROLEPTIC_KEYS = { avro: 'writer.proleptic', parquet: 'writer.date.proleptic' } as const;

type Mend = (value: Value) => Value;

/** By the notes that Spark and Hive leave in a file's metadata, or else by its name. */
export function mayBeJulian(
  path: string,
  noted: (key: string) => string | undefined = () => undefined,
): boolean {
  const spark = noted('org.apache.spark.version');
  if (spark !== undefined) {
    const isLegacy = ['DateTime', 'INT96'].some(
      (kind) => noted(`org.apache.spark.legacy${kind}`) !== undefined,
    );
    return isLegacy || /^([12]|3\.0)\./.test(spark);
  }
  const proleptic = noted(PROLEPTIC_KEYS.avro) ?? noted(PROLEPTIC_KEYS.parquet);
  return proleptic === undefined ? isNamedBySparkOrHive(path) : proleptic !== 'true';
}

/** What the Julian calendar calls the day. */
function julianDate(gregorian: string): string {
  const sinceEpoch = daysOf(gregorian) + JULIAN_DAY_OF_1970 + 32_082;
  const years = Math.floor((4 * sinceEpoch + 3) / 1461);
  const sinceMarch = sinceEpoch - Math.floor((1461 * years) / 4);
  const months = Math.floor((5 * sinceMarch + 2) / 153);
  const day = sinceMarch - Math.floor((153 * months + 2) / 5) + 1;
  const parts = [years - 4800 + Math.floor(months / 10), ((months + 2) % 12) + 1, day];
  const date = parts.map((part, index) => String(part).padStart(index === 0 ? 4 : 2, '0')).join('-');
  if (dateFromDays(daysOf(date)) === date) return date;
  throw new DataError(`the Gregorian calendar has no ${date}`);
}

function refuse(): never {
  throw new DataError(
    `the file may count this day before 1582 in the Julian calendar, as Hive 2 and Spark's Hive tables do. ` +
      `Set the table's ${CALENDAR_PARAMETER} to julian or gregorian`,
  );
}

/** Undefined for a type without days. */
function menderOf(type: HiveType, mendDate: (date: string) => string): Mend | undefined {
  const inner = (types: readonly HiveType[]) => {
    const menders = types.map((each) => menderOf(each, mendDate));
    if (!menders.some(Boolean)) return undefined;
    return (value: Value, index: number) => (value === null ? null : (menders[index]?.(value) ?? value));
  };
  if (type.kind === 'date' || type.kind.startsWith('timestamp')) {
    return (value) => {
      const text = value as string;
      return text < FIRST_GREGORIAN_DAY ? mendDate(text.slice(0, 10)) + text.slice(10) : text;
    };
  }
  switch (type.kind) {
    case 'array': {
      const mend = inner([type.element]);
      return mend && ((items) => (items as Value[]).map((item) => mend(item, 0)));
    }
    case 'map': {
      const mend = inner([type.key, type.value]);
      return (
        mend &&
        ((map) =>
          new Map(Array.from(map as Map<Value, Value>, ([key, value]) => [mend(key, 0), mend(value, 1)])))
      );
    }
    case 'struct': {
      const { fields } = type;
      const mend = inner(fields.map((field) => field.type));
      return (
        mend &&
        ((struct) =>
          structOf(
            fields,
            fields.map(({ name }, index) => mend((struct as Struct)[name] ?? null, index)),
          ))
      );
    }
    case 'uniontype': {
      const mend = inner(type.members);
      return (
        mend &&
        ((union) => ({ ...(union as Union), value: mend((union as Union).value, (union as Union).tag) }))
      );
    }
    default:
      return undefined;
  }
}

/** For each batch of a file. If that may be Julian, the table says whether it is, or else its old days are refused. */
export function calendarMender(request: ReadRequest, isDoubtful: boolean): (batch: Batch) => Batch {
  const calendar = request.parameters.get(CALENDAR_PARAMETER)?.toLowerCase();
  if (!isDoubtful || calendar === 'gregorian') return (batch) => batch;
  if (calendar !== undefined && calendar !== 'julian')
    throw new TableError(`${CALENDAR_PARAMETER} must be julian or gregorian.`);
  const columns = request.wanted.map((index) => request.columns[index]!);
  let rowsRead = 0;
  return (batch) => {
    for (const [place, { name, type }] of columns.entries()) {
      const mend = menderOf(batch.types?.[place] ?? type, calendar ? julianDate : refuse);
      for (const [index, row] of mend ? batch.rows.entries() : []) {
        try {
          if (row[place] !== null) row[place] = mend!(row[place]!);
        } catch (error) {
          throw inCell(rowsRead + index, name, error);
        }
      }
    }
    rowsRead += batch.rows.length;
    return batch;
  };
}
