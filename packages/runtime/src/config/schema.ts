import { z } from 'zod';
import { LAYER_NAMES } from '@tsycl/ur';
import { SyclError } from '../errors';
import type { Settings } from './config';

const text = z.string().trim().min(1);

const SCHEMA = z.strictObject({
  adapters: z.array(text).min(1).optional(),
  deviceSelector: text.optional(),
  layers: z.array(z.enum(LAYER_NAMES)).optional(),
  cacheDir: text.optional(),
  precision: z.enum(['f32', 'f64']).optional(),
  onAssert: z.enum(['abort', 'throw', 'off']).optional(),
  onFault: z.enum(['throw', 'abort']).optional(),
});

export function parseSettings(value: unknown, origin: string): Settings {
  const result = SCHEMA.safeParse(value);
  if (result.success) return result.data;
  const problems = result.error.issues.map((issue) =>
    issue.code === 'unrecognized_keys'
      ? `unknown key ${issue.keys.map((key) => JSON.stringify(key)).join(', ')} (the keys are ${Object.keys(SCHEMA.shape).join(', ')})`
      : [...(issue.path.length > 0 ? [`"${issue.path.join('.')}"`] : []), issue.message].join(': '),
  );
  throw new SyclError('invalid', `${origin}: ${problems.join('; ')}.`);
}
