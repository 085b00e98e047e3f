import { conformance } from 'tsycl/conformance';

conformance('cpu', { required: !!process.env.CI });
