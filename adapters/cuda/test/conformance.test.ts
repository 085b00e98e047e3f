import { conformance } from 'tsycl/conformance';

conformance('cuda');
