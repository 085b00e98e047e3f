import { conformance } from 'tsycl/conformance';

conformance('webgpu', { required: !!process.env.CI });
