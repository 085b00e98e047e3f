import { conformance } from 'tsycl/conformance';

conformance('opencl', { required: !!process.env.CI });
