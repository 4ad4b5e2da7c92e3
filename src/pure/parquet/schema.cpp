#include "pure/parquet/schema.hpp"

#include <optional>

#include "pure/base/no_server.hpp"

namespace parallel_copy::parquet {
namespace {

enum class Repetition : std::uint8_t { required, optional, repeated };

// What an element's logical type, or its older converted type, says.
struct Annotation {
    std::optional<Shape> shape = {};
    std::optional<Logical> logical = {};
    Zone zone = Zone::unstated;
    bool is_signed = true;
    std::int64_t bits = 0;
    std::int64_t precision = 0;
    std::int64_t scale = 0;
};

struct Element {
    std::string_view name = "";
    std::optional<Physical> physical;
    Repetition repetition = Repetition::required;
    std::uint32_t length = 0;
    std::uint32_t children = 0;
    Annotation annotation;
};

Annotation converted_type(std::int64_t number) {
    switch (number) {
    case 0:
    case 4:
        return {.logical = Logical::string};
    case 1:
    case 2:
        return {.shape = Shape::map};
    case 3:
        return {.shape = Shape::list};
    case 5:
        return {.logical = Logical::decimal};
    case 6:
        return {.logical = Logical::date};
    case 7:
    case 8:
        return {.logical = Logical::time, .scale = number == 7 ? 3 : 6};
    case 9:
    case 10:
        return {.logical = Logical::timestamp, .scale = number == 9 ? 3 : 6};
    case 19:
        return {.logical = Logical::json};
    case 20:
        return {.logical = Logical::binary};
    case 21:
        return {.logical = Logical::interval};
    default:
        // Four sizes of unsigned integers, and four of signed ones.
        if (number >= 11 && number <= 18)
            return {.logical = Logical::integer, .is_signed = number >= 15, .bits = 8 << (number - 11) % 4};
        return {};
    }
}

Annotation read_time_type(Thrift& thrift, Logical logical) {
    Annotation type{.logical = logical};
    thrift.structure([&](int id) {
        if (id == 1)
            type.zone = thrift.boolean() ? Zone::utc : Zone::local;
        else if (id == 2)
            thrift.structure([&](int unit) { type.scale = 3 * unit; });
    });
    return type;
}

// One of a later version is nothing, so that the values are read as they are stored.
Annotation read_logical_type(Thrift& thrift, int kind) {
    Annotation type;
    switch (kind) {
    case 1:
    case 4:
        return {.logical = Logical::string};
    case 2:
        return {.shape = Shape::map};
    case 3:
        return {.shape = Shape::list};
    case 5:
        type.logical = Logical::decimal;
        thrift.structure([&](int id) {
            if (id == 1 || id == 2)
                (id == 1 ? type.scale : type.precision) = thrift.integer();
        });
        return type;
    case 6:
        return {.logical = Logical::date};
    case 7:
        return read_time_type(thrift, Logical::time);
    case 8:
        return read_time_type(thrift, Logical::timestamp);
    case 10:
        type.logical = Logical::integer;
        thrift.structure([&](int id) {
            if (id == 1)
                type.bits = thrift.integer();
            else if (id == 2)
                type.is_signed = thrift.boolean();
        });
        return type;
    case 11:
        return {.logical = Logical::null};
    case 12:
        return {.logical = Logical::json};
    case 13: // BSON
    case 17: // Geometry
    case 18: // Geography
        return {.logical = Logical::binary};
    case 14:
        return {.logical = Logical::uuid};
    case 15:
        return {.logical = Logical::floating};
    case 16:
        return {.shape = Shape::variant};
    default:
        return type;
    }
}

Element read_element(Host& host, Thrift& thrift) {
    auto choice = [&](auto last) {
        const std::uint32_t number = thrift.count();
        if (number > static_cast<std::uint32_t>(last))
            host.fail("Its schema has an unknown type.");
        return host.has_failed() ? last : static_cast<decltype(last)>(number);
    };
    Element element;
    Annotation older;
    std::int64_t scale = 0;
    std::int64_t precision = 0;
    thrift.structure([&](int id) {
        if (id == 1)
            element.physical = choice(Physical::fixed_bytes);
        else if (id == 2)
            element.length = std::clamp<std::int64_t>(thrift.integer(), 0, INT32_MAX);
        else if (id == 3)
            element.repetition = choice(Repetition::repeated);
        else if (id == 4)
            element.name = thrift.string();
        else if (id == 5)
            element.children = thrift.count();
        else if (id == 6)
            older = converted_type(thrift.integer());
        else if (id == 7 || id == 8)
            (id == 7 ? scale : precision) = thrift.integer();
        else if (id == 10)
            thrift.structure([&](int kind) { element.annotation = read_logical_type(thrift, kind); });
    });
    if (older.logical == Logical::decimal) {
        older.scale = scale;
        older.precision = precision;
    }
    if (!element.annotation.shape && !element.annotation.logical)
        element.annotation = older;
    return element;
}

ValueType stored_type(Physical physical, std::uint32_t length) {
    switch (physical) {
    case Physical::boolean:
        break;
    case Physical::int32:
        return {.physical = physical, .logical = Logical::integer, .bits = 32, .length = 4};
    case Physical::int64:
        return {.physical = physical, .logical = Logical::integer, .bits = 64, .length = 8};
    case Physical::int96:
        return {.physical = physical, .logical = Logical::timestamp, .length = 12, .scale = 9};
    case Physical::float32:
        return {.physical = physical, .logical = Logical::floating, .bits = 32, .length = 4};
    case Physical::float64:
        return {.physical = physical, .logical = Logical::floating, .bits = 64, .length = 8};
    case Physical::bytes:
        return {.physical = physical, .logical = Logical::bytes};
    case Physical::fixed_bytes:
        return {.physical = physical, .logical = Logical::bytes, .length = length};
    }
    return {};
}

// Returns false if the annotation does not suit the way in which the values are stored.
bool annotate(ValueType& type, const Annotation& annotation) {
    const Logical stored = type.logical;
    auto is_fixed = [&](std::uint32_t length) { return stored == Logical::bytes && type.length == length; };
    if (!annotation.logical)
        return true;
    type.is_always_null = annotation.logical == Logical::null;
    if (type.is_always_null)
        return true;
    type.logical = *annotation.logical;
    type.zone = annotation.zone;
    type.is_signed = annotation.is_signed;
    type.precision = static_cast<int>(std::clamp<std::int64_t>(annotation.precision, 0, max_decimal_digits));
    type.scale = static_cast<int>(std::clamp<std::int64_t>(annotation.scale, 0, max_decimal_digits));
    switch (type.logical) {
    case Logical::integer:
        type.bits = type.bits == 32 && annotation.bits <= 16 ? (annotation.bits <= 8 ? 8 : 16) : type.bits;
        return stored == Logical::integer;
    case Logical::floating:
        type.bits = 16;
        return is_fixed(2);
    case Logical::decimal:
        return (stored == Logical::integer || stored == Logical::bytes) && type.scale == annotation.scale;
    case Logical::date:
        return type.physical == Physical::int32;
    case Logical::time:
    case Logical::timestamp:
        return stored == Logical::integer && type.scale >= 3 && type.scale <= 9;
    case Logical::interval:
        return is_fixed(12);
    case Logical::uuid:
        return is_fixed(16);
    default:
        return stored == Logical::bytes;
    }
}

struct Levels {
    std::uint8_t definition = 0;
    std::uint8_t repetition = 0;
    int depth = 0;

    Levels within(const Element& element) const {
        return {static_cast<std::uint8_t>(definition + (element.repetition != Repetition::required ? 1 : 0)),
                static_cast<std::uint8_t>(repetition + (element.repetition == Repetition::repeated ? 1 : 0)),
                depth + 1};
    }
};

// The elements list the tree depth first.
class TreeBuilder {
public:
    TreeBuilder(Host& host, std::span<const Element> elements) : host_(host), rest_(elements) {}

    bool build(Schema& schema) {
        schema.fields = fields(take().children, {});
        schema.leaves = leaves_.span();
        return !host_.has_failed() && (rest_.empty() || fail());
    }

private:
    bool fail() { return host_.fail("Its schema is no tree."); }

    const Element& take() {
        static const Element none;
        if (rest_.empty() || host_.has_failed()) {
            fail();
            return none;
        }
        const Element& element = rest_.front();
        rest_ = rest_.subspan(1);
        return element;
    }

    std::span<const Node> fields(std::size_t count, Levels outer) {
        Buffer<Node> nodes;
        for (std::size_t i = 0; i < count && !host_.has_failed(); i++)
            nodes.push(host_, field(outer));
        return nodes.span();
    }

    Node group(const Element& element, Shape shape, Levels own, std::span<const Node> children) {
        Node node{element.name, shape, own.definition, static_cast<std::uint8_t>(own.repetition + 1)};
        node.children = children;
        node.end_leaf = leaves_.size();
        node.first_leaf = children.empty() ? node.end_leaf : children.front().first_leaf;
        node.problem = children.empty() ? "It has a group without fields." : nullptr;
        for (const Node& child : children)
            node.problem = child.problem != nullptr ? child.problem : node.problem;
        if (shape == Shape::structure && has_like_names(children))
            node.problem = "It has a group in which two fields have the same name.";
        return node;
    }

    bool has_like_names(std::span<const Node> nodes) {
        std::string_view* names = names_.renew(host_, nodes.size());
        std::string_view* end = std::ranges::transform(nodes, names, &Node::name).out;
        std::sort(names, end);
        return std::adjacent_find(names, end) != end;
    }

    Node list_of(const Element& list, Levels own, const Node& element) {
        Buffer<Node> only;
        only.push(host_, element);
        return group(list, Shape::list, own, only.span());
    }

    // One that is repeated outside a list or a map is a list that cannot be null.
    Node field(Levels outer) {
        const Element& element = take();
        const Node node = content(element, outer.within(element));
        return element.repetition == Repetition::repeated ? list_of(element, outer, node) : node;
    }

    Node content(const Element& element, Levels own) {
        if (own.depth > max_schema_depth) {
            host_.fail("Its schema has more than 128 levels.", FaultKind::too_large);
            return {};
        }
        if (element.children == 0 && element.physical)
            return value(element, stored_type(*element.physical, element.length), own);
        const Shape shape = element.annotation.shape.value_or(Shape::structure);
        if ((shape == Shape::list || shape == Shape::map) && element.children == 1 && !rest_.empty() &&
            rest_.front().repetition == Repetition::repeated)
            return collection(element, shape, own);
        return group(element, shape == Shape::variant ? shape : Shape::structure, own,
                     fields(element.children, own));
    }

    // Older writers left out the middle level of a list. The specification says how to tell.
    Node collection(const Element& element, Shape shape, Levels own) {
        const Element& middle = take();
        const Levels inner = own.within(middle);
        if (shape == Shape::map && middle.children == 2)
            return group(element, shape, own, fields(2, inner));
        const bool is_tuple =
            middle.name.starts_with(element.name) && middle.name.substr(element.name.size()) == "_tuple";
        const bool is_element = middle.children != 1 || middle.name == "array" || is_tuple ||
                                (!rest_.empty() && rest_.front().repetition == Repetition::repeated);
        return list_of(element, own, is_element ? content(middle, inner) : field(inner));
    }

    Node value(const Element& element, ValueType type, Levels own) {
        Node node{element.name, Shape::value, own.definition};
        if (!annotate(type, element.annotation) ||
            (type.physical == Physical::fixed_bytes && type.length == 0))
            node.problem = "Its logical type does not suit the way in which it is stored.";
        node.first_leaf = leaves_.size();
        leaves_.push(host_, {type, own.definition, own.repetition});
        node.end_leaf = leaves_.size();
        return node;
    }

    Host& host_;
    std::span<const Element> rest_;
    Buffer<Leaf> leaves_;
    Buffer<std::string_view> names_;
};

} // namespace

bool read_schema(Host& host, Thrift& thrift, Schema& schema) {
    Buffer<Element> elements;
    thrift.list([&] {
        if (elements.size() == max_schema_elements)
            host.fail("Its schema has more than 100,000 elements.", FaultKind::too_large);
        else
            elements.push(host, read_element(host, thrift));
    });
    return !host.has_failed() && TreeBuilder(host, elements.span()).build(schema);
}

} // namespace parallel_copy::parquet
