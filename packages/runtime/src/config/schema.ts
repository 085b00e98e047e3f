import { z } from 'zod';
import { LAYER_NAMES } from '@tsycl/ur';
import { expand, SWITCHES } from '../checks/settings';
import { SyclError } from '../errors';
import type { Settings } from './config';

const text = z
  .string()
  .trim()
  .min(1)
  .refine((value) => !value.includes('\0'), 'has a NUL character');

const CHECKS = z
  .strictObject({
    ...Object.fromEntries(SWITCHES.map((name) => [name, z.boolean()])),
    seed: z
      .int()
      .min(0)
      .max(2 ** 32 - 1),
    subGroupSize: z.literal([1, 2, 4, 8, 16, 32, 64, 128]),
    sourceMaps: z.boolean(),
  })
  .partial();

const SCHEMA = z.strictObject({
  adapters: z.array(text).min(1).optional(),
  deviceSelector: text.optional(),
  layers: z.array(z.enum(LAYER_NAMES)).optional(),
  cacheDir: text.optional(),
  precision: z.enum(['f32', 'f64']).optional(),
  onAssert: z.enum(['abort', 'throw', 'off']).optional(),
  onFault: z.enum(['throw', 'abort']).optional(),
  checks: z.preprocess((all) => (typeof all === 'boolean' ? expand(all) : all), CHECKS).optional(),
});

export function parseSettings(value: unknown, origin: string): Settings {
  const result = SCHEMA.safeParse(value);
  if (result.success) return result.data;
  const problems = result.error.issues.map((issue) =>
    issue.code === 'unrecognized_keys'
      ? `unknown key ${issue.keys.map((key) => JSON.stringify(key)).join(', ')} (the keys are ${Object.keys((issue.path.length > 0 ? CHECKS : SCHEMA).shape).join(', ')})`
      : [...(issue.path.length > 0 ? [`"${issue.path.join('.')}"`] : []), issue.message].join(': '),
  );
  throw new SyclError('invalid', `${origin}: ${problems.join('; ')}.`);
}
