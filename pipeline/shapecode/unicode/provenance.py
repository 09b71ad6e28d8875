from shapecode.studies.unicode.provenance import Provenance

__all__ = ["Provenance"]
