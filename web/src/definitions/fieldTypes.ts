/** What can be done with a value of a type. */
export type Kind = 'text' | 'number' | 'date' | 'boolean' | 'other';

export function kindOf(type: string): Kind {
  const base = type.toLowerCase().replace(/\s*\(.*/, '');
  if (['', 'string'].includes(base)) return 'text';
  if (['integer', 'decimal', 'number', 'numeric', 'float'].includes(base)) return 'number';
  if (['date', 'datetime', 'timestamp'].includes(base)) return 'date';
  return base === 'boolean' ? 'boolean' : 'other';
}

export const defaultDecimal = 'decimal(18,2)';

export const typeChoices = [
  { value: 'string', label: 'String' },
  { value: 'number', label: 'Number' },
  { value: 'integer', label: 'Integer' },
  { value: defaultDecimal, label: 'Decimal' },
  { value: 'float', label: 'Float' },
  { value: 'boolean', label: 'Boolean' },
  { value: 'date', label: 'Date' },
  { value: 'time', label: 'Time' },
  { value: 'datetime', label: 'Datetime' },
  { value: 'timestamp', label: 'Timestamp' },
  { value: 'binary', label: 'Binary' },
  { value: 'json', label: 'JSON' },
];

const dates = ['yyyy-MM-dd', 'M/d/yyyy', 'd/M/yyyy', 'dd.MM.yyyy', 'yyyyMMdd', 'dd-MMM-yyyy'];

const patterns: Record<string, string[]> = {
  date: dates,
  time: ['HH:mm', 'HH:mm:ss', 'h:mm a', 'HHmmss'],
  datetime: dates.map((date) => `${date} HH:mm:ss`),
  timestamp: ["yyyy-MM-dd'T'HH:mm:ssXXX", 'yyyy-MM-dd HH:mm:ss XXX'],
};

/** Common ones, or undefined for a type that has no pattern. */
export function patternsOf(type: string): string[] | undefined {
  return patterns[type.replace('(9)', '')];
}
